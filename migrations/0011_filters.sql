CREATE TABLE `cluster_filters` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`watermark` integer DEFAULT 0 NOT NULL,
	`priority` integer DEFAULT 0 NOT NULL,
	`predicates` text DEFAULT '[]' NOT NULL,
	`action` text DEFAULT '"CONTINUE"' NOT NULL,
	`reason_trail` text DEFAULT '[]' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_filters_uuid` ON `cluster_filters` (`uuid`);