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
ALTER TABLE `change_log` ADD `related_id` text;--> statement-breakpoint
CREATE INDEX `change_log_resource_id` ON `change_log` (`resource_id`);--> statement-breakpoint
CREATE INDEX `change_log_related_id` ON `change_log` (`related_id`) WHERE related_id is not null;--> statement-breakpoint
CREATE INDEX `change_log_request_id` ON `change_log` (`request_id`);--> statement-breakpoint
CREATE INDEX `change_log_project_0` ON `change_log` ((projects ->> 0)) WHERE (projects ->> 0) is not null;--> statement-breakpoint
CREATE INDEX `change_log_project_1` ON `change_log` ((projects ->> 1)) WHERE (projects ->> 1) is not null;