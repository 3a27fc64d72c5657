CREATE TABLE `bridges` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`conductor_group` text DEFAULT '' NOT NULL,
	`token_hash` text DEFAULT '' NOT NULL,
	`software` text,
	`hardware_types` text DEFAULT '[]' NOT NULL,
	`netboot` text,
	`connected` integer DEFAULT 0 NOT NULL,
	`disconnected_at` integer,
	`away_ms` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `bridges_uuid` ON `bridges` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `bridges_name` ON `bridges` (`name`);--> statement-breakpoint
CREATE UNIQUE INDEX `bridges_token_hash` ON `bridges` (`token_hash`);--> statement-breakpoint
CREATE TABLE `change_log` (
	`sequence` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`change_id` text,
	`type` text NOT NULL,
	`resource_id` text NOT NULL,
	`projects` text NOT NULL,
	`payload` text NOT NULL,
	`request_id` text NOT NULL,
	`actor` text,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `change_log_change_id` ON `change_log` (`change_id`) WHERE change_id is not null;--> statement-breakpoint
CREATE INDEX `change_log_type` ON `change_log` (`type`);--> statement-breakpoint
CREATE TABLE `guard` (
	`holds` integer NOT NULL,
	CONSTRAINT "guard_holds" CHECK("guard"."holds" = 1)
);
--> statement-breakpoint
CREATE TABLE `nodes` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text,
	`description` text,
	`extra` text DEFAULT '{}' NOT NULL,
	`properties` text DEFAULT '{}' NOT NULL,
	`resource_class` text,
	`owner` text,
	`lessee` text,
	`shard` text,
	`network_data` text DEFAULT '{}' NOT NULL,
	`driver` text DEFAULT '' NOT NULL,
	`driver_info` text DEFAULT '{}' NOT NULL,
	`driver_internal_info` text DEFAULT '{}' NOT NULL,
	`bios_interface` text,
	`boot_interface` text,
	`console_interface` text,
	`deploy_interface` text,
	`firmware_interface` text,
	`inspect_interface` text,
	`management_interface` text,
	`network_interface` text,
	`power_interface` text,
	`raid_interface` text,
	`rescue_interface` text,
	`storage_interface` text,
	`vendor_interface` text,
	`conductor_group` text DEFAULT '' NOT NULL,
	`reservation` text,
	`instance_uuid` text,
	`instance_name` text,
	`instance_info` text DEFAULT '{}' NOT NULL,
	`provision_state` text DEFAULT 'enroll' NOT NULL,
	`target_provision_state` text,
	`provision_updated_at` integer,
	`last_error` text,
	`clean_step` text DEFAULT '{}' NOT NULL,
	`deploy_step` text DEFAULT '{}' NOT NULL,
	`automated_clean` integer,
	`inspection_started_at` integer,
	`inspection_finished_at` integer,
	`power_state` text,
	`target_power_state` text,
	`boot_mode` text,
	`maintenance` integer DEFAULT 0 NOT NULL,
	`maintenance_reason` text,
	`fault` text,
	`protected` integer DEFAULT 0 NOT NULL,
	`protected_reason` text,
	`retired` integer DEFAULT 0 NOT NULL,
	`retired_reason` text,
	`driver_secrets` text,
	`instance_secrets` text,
	`config_drive` text,
	`placement` integer DEFAULT 0 NOT NULL,
	`work` text,
	`work_bridge` text,
	`agent` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `nodes_uuid` ON `nodes` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `nodes_name` ON `nodes` (`name`) WHERE "name" is not null;--> statement-breakpoint
CREATE INDEX `nodes_owner` ON `nodes` (`owner`) WHERE "owner" is not null;--> statement-breakpoint
CREATE INDEX `nodes_lessee` ON `nodes` (`lessee`) WHERE "lessee" is not null;--> statement-breakpoint
CREATE INDEX `nodes_shard` ON `nodes` (`shard`) WHERE "shard" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX `nodes_instance_uuid` ON `nodes` (`instance_uuid`) WHERE "instance_uuid" is not null;--> statement-breakpoint
CREATE INDEX `nodes_provision_state` ON `nodes` (`provision_state`);--> statement-breakpoint
CREATE INDEX `nodes_work_bridge` ON `nodes` (`work_bridge`) WHERE "work_bridge" is not null;--> statement-breakpoint
CREATE TABLE `ports` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`address` text DEFAULT '' NOT NULL,
	`node_uuid` text DEFAULT '' NOT NULL,
	`name` text,
	`description` text,
	`vendor` text,
	`category` text,
	`extra` text DEFAULT '{}' NOT NULL,
	`internal_info` text DEFAULT '{}' NOT NULL,
	`pxe_enabled` integer DEFAULT 1 NOT NULL,
	`local_link_connection` text DEFAULT '{}' NOT NULL,
	`physical_network` text,
	`is_smartnic` integer DEFAULT 0 NOT NULL,
	`available_for_dynamic_portgroup` integer DEFAULT 1 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node_uuid`) REFERENCES `nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `ports_uuid` ON `ports` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `ports_address` ON `ports` (`address`);--> statement-breakpoint
CREATE INDEX `ports_node_uuid` ON `ports` (`node_uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `ports_name` ON `ports` (`name`) WHERE "name" is not null;--> statement-breakpoint
CREATE TABLE `settings` (
	`name` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
