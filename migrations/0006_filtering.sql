CREATE TABLE `network_address_groups` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`addresses` text DEFAULT '[]' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_address_groups_uuid` ON `network_address_groups` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_address_groups_project_id` ON `network_address_groups` (`project_id`);--> statement-breakpoint
CREATE TABLE `network_qos_bandwidth_limit_rules` (
	`id` integer PRIMARY KEY NOT NULL,
	`max_kbps` integer DEFAULT 0 NOT NULL,
	`max_burst_kbps` integer DEFAULT 0 NOT NULL,
	`direction` text DEFAULT 'egress' NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`qos_policy_id` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`qos_policy_id`) REFERENCES `network_qos_policies`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_qos_bandwidth_limit_rules_uuid` ON `network_qos_bandwidth_limit_rules` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_qos_bandwidth_limit_rules_qos_policy_id` ON `network_qos_bandwidth_limit_rules` (`qos_policy_id`);--> statement-breakpoint
CREATE TABLE `network_default_security_group_rules` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`direction` text DEFAULT '' NOT NULL,
	`ethertype` text DEFAULT 'IPv4' NOT NULL,
	`protocol` text,
	`port_range_min` integer,
	`port_range_max` integer,
	`remote_ip_prefix` text,
	`remote_group_id` text,
	`remote_address_group_id` text,
	`description` text DEFAULT '' NOT NULL,
	`used_in_default_sg` integer DEFAULT 0 NOT NULL,
	`used_in_non_default_sg` integer DEFAULT 1 NOT NULL,
	`signature` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`remote_address_group_id`) REFERENCES `network_address_groups`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_default_security_group_rules_uuid` ON `network_default_security_group_rules` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_default_security_group_rules_remote_group_id` ON `network_default_security_group_rules` (`remote_group_id`) WHERE "remote_group_id" is not null;--> statement-breakpoint
CREATE INDEX `network_default_security_group_rules_remote_address_group_id` ON `network_default_security_group_rules` (`remote_address_group_id`) WHERE "remote_address_group_id" is not null;--> statement-breakpoint
CREATE TABLE `network_default_statefulness` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text,
	`stateful` integer DEFAULT 1 NOT NULL,
	`scope` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_default_statefulness_uuid` ON `network_default_statefulness` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `network_default_statefulness_scope` ON `network_default_statefulness` (`scope`);--> statement-breakpoint
CREATE TABLE `network_qos_dscp_marking_rules` (
	`id` integer PRIMARY KEY NOT NULL,
	`dscp_mark` integer DEFAULT 0 NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`qos_policy_id` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`qos_policy_id`) REFERENCES `network_qos_policies`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_qos_dscp_marking_rules_uuid` ON `network_qos_dscp_marking_rules` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_qos_dscp_marking_rules_qos_policy_id` ON `network_qos_dscp_marking_rules` (`qos_policy_id`);--> statement-breakpoint
CREATE TABLE `network_qos_minimum_bandwidth_rules` (
	`id` integer PRIMARY KEY NOT NULL,
	`min_kbps` integer DEFAULT 0 NOT NULL,
	`direction` text DEFAULT 'egress' NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`qos_policy_id` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`qos_policy_id`) REFERENCES `network_qos_policies`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_qos_minimum_bandwidth_rules_uuid` ON `network_qos_minimum_bandwidth_rules` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_qos_minimum_bandwidth_rules_qos_policy_id` ON `network_qos_minimum_bandwidth_rules` (`qos_policy_id`);--> statement-breakpoint
CREATE TABLE `network_qos_minimum_packet_rate_rules` (
	`id` integer PRIMARY KEY NOT NULL,
	`min_kpps` integer DEFAULT 0 NOT NULL,
	`direction` text DEFAULT 'egress' NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`qos_policy_id` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`qos_policy_id`) REFERENCES `network_qos_policies`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_qos_minimum_packet_rate_rules_uuid` ON `network_qos_minimum_packet_rate_rules` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_qos_minimum_packet_rate_rules_qos_policy_id` ON `network_qos_minimum_packet_rate_rules` (`qos_policy_id`);--> statement-breakpoint
CREATE TABLE `network_qos_packet_rate_limit_rules` (
	`id` integer PRIMARY KEY NOT NULL,
	`max_kpps` integer DEFAULT 0 NOT NULL,
	`max_burst_kpps` integer DEFAULT 0 NOT NULL,
	`direction` text DEFAULT 'egress' NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`qos_policy_id` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`qos_policy_id`) REFERENCES `network_qos_policies`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_qos_packet_rate_limit_rules_uuid` ON `network_qos_packet_rate_limit_rules` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_qos_packet_rate_limit_rules_qos_policy_id` ON `network_qos_packet_rate_limit_rules` (`qos_policy_id`);--> statement-breakpoint
CREATE TABLE `network_qos_bindings` (
	`object_id` text PRIMARY KEY NOT NULL,
	`object_type` text NOT NULL,
	`project_id` text NOT NULL,
	`policy_id` text NOT NULL,
	FOREIGN KEY (`policy_id`) REFERENCES `network_qos_policies`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `network_qos_bindings_policy_id` ON `network_qos_bindings` (`policy_id`);--> statement-breakpoint
CREATE TABLE `network_qos_policies` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`is_default` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_qos_policies_uuid` ON `network_qos_policies` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_qos_policies_project_id` ON `network_qos_policies` (`project_id`);--> statement-breakpoint
CREATE TABLE `network_security_group_rules` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`direction` text DEFAULT '' NOT NULL,
	`ethertype` text DEFAULT 'IPv4' NOT NULL,
	`protocol` text,
	`port_range_min` integer,
	`port_range_max` integer,
	`remote_ip_prefix` text,
	`remote_group_id` text,
	`remote_address_group_id` text,
	`security_group_id` text DEFAULT '' NOT NULL,
	`description` text,
	`normalized_cidr` text,
	`signature` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`remote_group_id`) REFERENCES `network_security_groups`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`remote_address_group_id`) REFERENCES `network_address_groups`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`security_group_id`) REFERENCES `network_security_groups`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_security_group_rules_uuid` ON `network_security_group_rules` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_security_group_rules_project_id` ON `network_security_group_rules` (`project_id`);--> statement-breakpoint
CREATE INDEX `network_security_group_rules_remote_group_id` ON `network_security_group_rules` (`remote_group_id`) WHERE "remote_group_id" is not null;--> statement-breakpoint
CREATE INDEX `network_security_group_rules_remote_address_group_id` ON `network_security_group_rules` (`remote_address_group_id`) WHERE "remote_address_group_id" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX `network_security_group_rules_security_group_id_signature` ON `network_security_group_rules` (`security_group_id`,`signature`);--> statement-breakpoint
CREATE TABLE `network_security_groups` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`stateful` integer DEFAULT 1 NOT NULL,
	`default_for` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_security_groups_uuid` ON `network_security_groups` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_security_groups_project_id` ON `network_security_groups` (`project_id`);--> statement-breakpoint
CREATE UNIQUE INDEX `network_security_groups_default_for` ON `network_security_groups` (`default_for`);--> statement-breakpoint
CREATE TABLE `network_stock_rules` (
	`made` integer PRIMARY KEY NOT NULL
);
