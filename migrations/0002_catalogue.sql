CREATE TABLE `chassis` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`description` text,
	`extra` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `chassis_uuid` ON `chassis` (`uuid`);--> statement-breakpoint
CREATE TABLE `deploy_templates` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`description` text,
	`steps` text DEFAULT '[]' NOT NULL,
	`extra` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `deploy_templates_uuid` ON `deploy_templates` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `deploy_templates_name` ON `deploy_templates` (`name`);--> statement-breakpoint
CREATE TABLE `inspection_rules` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`description` text,
	`priority` integer DEFAULT 0 NOT NULL,
	`phase` text DEFAULT 'main' NOT NULL,
	`sensitive` integer DEFAULT 0 NOT NULL,
	`conditions` text DEFAULT '[]' NOT NULL,
	`actions` text DEFAULT '[]' NOT NULL,
	`secrets` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `inspection_rules_uuid` ON `inspection_rules` (`uuid`);--> statement-breakpoint
CREATE TABLE `portgroups` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text,
	`address` text,
	`node_uuid` text DEFAULT '' NOT NULL,
	`extra` text DEFAULT '{}' NOT NULL,
	`internal_info` text DEFAULT '{}' NOT NULL,
	`standalone_ports_supported` integer DEFAULT 1 NOT NULL,
	`mode` text DEFAULT 'active-backup' NOT NULL,
	`properties` text DEFAULT '{}' NOT NULL,
	`physical_network` text,
	`category` text,
	`dynamic_portgroup` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node_uuid`) REFERENCES `nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `portgroups_uuid` ON `portgroups` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `portgroups_name` ON `portgroups` (`name`) WHERE "name" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX `portgroups_address` ON `portgroups` (`address`) WHERE "address" is not null;--> statement-breakpoint
CREATE INDEX `portgroups_node_uuid` ON `portgroups` (`node_uuid`);--> statement-breakpoint
CREATE TABLE `runbooks` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`description` text,
	`steps` text DEFAULT '[]' NOT NULL,
	`traits` text DEFAULT '[]' NOT NULL,
	`disable_ramdisk` integer DEFAULT 0 NOT NULL,
	`public` integer DEFAULT 0 NOT NULL,
	`owner` text,
	`extra` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `runbooks_uuid` ON `runbooks` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `runbooks_name` ON `runbooks` (`name`);--> statement-breakpoint
CREATE INDEX `runbooks_owner` ON `runbooks` (`owner`) WHERE "owner" is not null;--> statement-breakpoint
CREATE TABLE `volume_connectors` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`node_uuid` text DEFAULT '' NOT NULL,
	`extra` text DEFAULT '{}' NOT NULL,
	`type` text DEFAULT '' NOT NULL,
	`connector_id` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node_uuid`) REFERENCES `nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `volume_connectors_uuid` ON `volume_connectors` (`uuid`);--> statement-breakpoint
CREATE INDEX `volume_connectors_node_uuid` ON `volume_connectors` (`node_uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `volume_connectors_type_connector_id` ON `volume_connectors` (`type`,`connector_id`);--> statement-breakpoint
CREATE TABLE `volume_targets` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`node_uuid` text DEFAULT '' NOT NULL,
	`extra` text DEFAULT '{}' NOT NULL,
	`volume_type` text DEFAULT '' NOT NULL,
	`volume_id` text DEFAULT '' NOT NULL,
	`boot_index` integer DEFAULT 0 NOT NULL,
	`properties` text DEFAULT '{}' NOT NULL,
	`secrets` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node_uuid`) REFERENCES `nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `volume_targets_uuid` ON `volume_targets` (`uuid`);--> statement-breakpoint
CREATE INDEX `volume_targets_node_uuid` ON `volume_targets` (`node_uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `volume_targets_node_uuid_boot_index` ON `volume_targets` (`node_uuid`,`boot_index`);--> statement-breakpoint
ALTER TABLE `ports` ADD `portgroup_uuid` text REFERENCES portgroups(uuid);--> statement-breakpoint
CREATE INDEX `ports_portgroup_uuid` ON `ports` (`portgroup_uuid`) WHERE "portgroup_uuid" is not null;