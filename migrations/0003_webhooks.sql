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
CREATE UNIQUE INDEX `webhooks_uuid` ON `webhooks` (`uuid`);