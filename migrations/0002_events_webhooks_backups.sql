CREATE TABLE `epochs` (
	`number` integer PRIMARY KEY NOT NULL,
	`uuid` text NOT NULL,
	`cause` text NOT NULL,
	`began_at` integer NOT NULL,
	`resumed_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `epochs_observing` ON `epochs` ((resumed_at is null)) WHERE resumed_at is null;--> statement-breakpoint
CREATE TABLE `idempotency_keys` (
	`id` text PRIMARY KEY NOT NULL,
	`fingerprint` text NOT NULL,
	`request_id` text NOT NULL,
	`ended` integer DEFAULT false NOT NULL,
	`answer` text,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `idempotency_keys_created_at` ON `idempotency_keys` (`created_at`);--> statement-breakpoint
CREATE TABLE `superseded_requests` (
	`request_id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `backup_transfers` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`manifest` text,
	`sequence` integer,
	`touched_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `webhook_deliveries` (
	`webhook` text NOT NULL,
	`id` integer NOT NULL,
	`created_at` integer NOT NULL,
	`message_id` text NOT NULL,
	`event_id` integer,
	`type` text NOT NULL,
	`attempt` integer NOT NULL,
	`outcome` text NOT NULL,
	`status` integer,
	`detail` text,
	`duration_ms` integer NOT NULL,
	PRIMARY KEY(`webhook`, `id`),
	FOREIGN KEY (`webhook`) REFERENCES `webhooks`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `webhooks` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`kind` text DEFAULT 'standard' NOT NULL,
	`project_id` text,
	`url` text DEFAULT '' NOT NULL,
	`types` text DEFAULT '[]' NOT NULL,
	`auth` text,
	`sealed` text DEFAULT '' NOT NULL,
	`previous_secret_expires_at` integer,
	`enabled` integer DEFAULT 1 NOT NULL,
	`disabled_reason` text,
	`cursor` integer DEFAULT 0 NOT NULL,
	`failures` integer DEFAULT 0 NOT NULL,
	`failing_since` integer,
	`retry_at` integer,
	`last_error` text,
	`delivered_at` integer,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `webhooks_uuid` ON `webhooks` (`uuid`);--> statement-breakpoint
ALTER TABLE `change_log` ADD `related_id` text;--> statement-breakpoint
CREATE INDEX `change_log_resource_id` ON `change_log` (`resource_id`);--> statement-breakpoint
CREATE INDEX `change_log_related_id` ON `change_log` (`related_id`) WHERE related_id is not null;--> statement-breakpoint
CREATE INDEX `change_log_request_id` ON `change_log` (`request_id`);--> statement-breakpoint
CREATE INDEX `change_log_project_0` ON `change_log` ((projects ->> 0)) WHERE (projects ->> 0) is not null;--> statement-breakpoint
CREATE INDEX `change_log_project_1` ON `change_log` ((projects ->> 1)) WHERE (projects ->> 1) is not null;