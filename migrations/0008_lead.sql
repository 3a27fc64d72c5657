CREATE TABLE `cluster_users` (
	`id` integer PRIMARY KEY NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`options` text DEFAULT '[]' NOT NULL,
	`sealed` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_users_name` ON `cluster_users` (`name`);