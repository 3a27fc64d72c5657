CREATE TABLE `firmware_components` (
	`id` integer PRIMARY KEY NOT NULL,
	`node_uuid` text DEFAULT '' NOT NULL,
	`component` text DEFAULT '' NOT NULL,
	`initial_version` text DEFAULT '' NOT NULL,
	`current_version` text DEFAULT '' NOT NULL,
	`last_version_flashed` text,
	`vendor` text,
	`model` text,
	`serial_number` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node_uuid`) REFERENCES `nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `firmware_components_node_uuid_component` ON `firmware_components` (`node_uuid`,`component`);--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `attribute_type` text;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `allowable_values` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `lower_bound` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `upper_bound` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `min_length` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `max_length` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `read_only` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `reset_required` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `unique` integer;--> statement-breakpoint
ALTER TABLE `nodes` ADD `raid_config` text DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE `nodes` ADD `health` text;--> statement-breakpoint
ALTER TABLE `nodes` ADD `secure_boot` integer;