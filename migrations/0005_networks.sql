CREATE TABLE `networks` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`admin_state_up` integer DEFAULT 1 NOT NULL,
	`status` text DEFAULT '' NOT NULL,
	`mtu` integer DEFAULT 0 NOT NULL,
	`external` integer DEFAULT 0 NOT NULL,
	`is_default` integer DEFAULT 0 NOT NULL,
	`port_security_enabled` integer DEFAULT 1 NOT NULL,
	`dns_domain` text DEFAULT '' NOT NULL,
	`vlan_transparent` integer DEFAULT 0 NOT NULL,
	`qinq` integer DEFAULT 0 NOT NULL,
	`availability_zone_hints` text DEFAULT '[]' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `networks_uuid` ON `networks` (`uuid`);--> statement-breakpoint
CREATE INDEX `networks_project_id` ON `networks` (`project_id`);--> statement-breakpoint
CREATE TABLE `network_segment_openings` (
	`pool` text NOT NULL,
	`first` integer NOT NULL,
	PRIMARY KEY(`pool`, `first`)
);
--> statement-breakpoint
CREATE TABLE `network_quotas` (
	`project_id` text NOT NULL,
	`resource` text NOT NULL,
	`allowed` integer NOT NULL,
	PRIMARY KEY(`project_id`, `resource`)
);
--> statement-breakpoint
CREATE TABLE `network_rbac_policies` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`object_type` text DEFAULT '' NOT NULL,
	`object_id` text DEFAULT '' NOT NULL,
	`action` text DEFAULT '' NOT NULL,
	`target_project` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_rbac_policies_uuid` ON `network_rbac_policies` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_rbac_policies_project_id` ON `network_rbac_policies` (`project_id`);--> statement-breakpoint
CREATE UNIQUE INDEX `network_rbac_policies_object_id_action_target_project` ON `network_rbac_policies` (`object_id`,`action`,`target_project`);--> statement-breakpoint
CREATE TABLE `network_segment_ranges` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`default` integer DEFAULT 0 NOT NULL,
	`shared` integer DEFAULT 1 NOT NULL,
	`project_id` text,
	`network_type` text DEFAULT '' NOT NULL,
	`physical_network` text,
	`minimum` integer DEFAULT 0 NOT NULL,
	`maximum` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_segment_ranges_uuid` ON `network_segment_ranges` (`uuid`);--> statement-breakpoint
CREATE TABLE `network_segments` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`network_id` text DEFAULT '' NOT NULL,
	`name` text,
	`description` text,
	`network_type` text DEFAULT '' NOT NULL,
	`physical_network` text,
	`segmentation_id` integer,
	`pool` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`network_id`) REFERENCES `networks`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_segments_uuid` ON `network_segments` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_segments_network_id` ON `network_segments` (`network_id`);--> statement-breakpoint
CREATE UNIQUE INDEX `network_segments_pool_segmentation_id` ON `network_segments` (`pool`,`segmentation_id`);