CREATE TABLE `switch_plugs` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`node_uuid` text DEFAULT '' NOT NULL,
	`port_id` text DEFAULT '' NOT NULL,
	`vif` text DEFAULT '' NOT NULL,
	`tenant` integer DEFAULT 0 NOT NULL,
	`state` text DEFAULT 'binding' NOT NULL,
	`plug` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `switch_plugs_uuid` ON `switch_plugs` (`uuid`);--> statement-breakpoint
CREATE INDEX `switch_plugs_node_uuid` ON `switch_plugs` (`node_uuid`);--> statement-breakpoint
CREATE INDEX `switch_plugs_port_id` ON `switch_plugs` (`port_id`);--> statement-breakpoint
ALTER TABLE `ports` ADD `vif` text;--> statement-breakpoint
CREATE INDEX `ports_vif` ON `ports` (`vif`) WHERE "vif" is not null;--> statement-breakpoint
ALTER TABLE `portgroups` ADD `vif` text;--> statement-breakpoint
CREATE INDEX `portgroups_vif` ON `portgroups` (`vif`) WHERE "vif" is not null;