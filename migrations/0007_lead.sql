CREATE TABLE `cluster_chores` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`node` text DEFAULT '' NOT NULL,
	`command` text DEFAULT '' NOT NULL,
	`args` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node`) REFERENCES `cluster_nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_chores_uuid` ON `cluster_chores` (`uuid`);--> statement-breakpoint
CREATE INDEX `cluster_chores_node` ON `cluster_chores` (`node`);--> statement-breakpoint
CREATE TABLE `cluster_claims` (
	`pool` text NOT NULL,
	`value` text NOT NULL,
	`instance` text NOT NULL,
	PRIMARY KEY(`pool`, `value`)
);
--> statement-breakpoint
CREATE INDEX `cluster_claims_instance` ON `cluster_claims` (`instance`);--> statement-breakpoint
CREATE TABLE `cluster_groups` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`alloc_policy` text DEFAULT 'preferred' NOT NULL,
	`ndparams` text DEFAULT '{}' NOT NULL,
	`diskparams` text DEFAULT '{}' NOT NULL,
	`ipolicy` text DEFAULT '{}' NOT NULL,
	`hv_state` text DEFAULT '{}' NOT NULL,
	`disk_state` text DEFAULT '{}' NOT NULL,
	`networks` text DEFAULT '{}' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_groups_uuid` ON `cluster_groups` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_groups_name` ON `cluster_groups` (`name`);--> statement-breakpoint
CREATE TABLE `cluster_networks` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`network` text DEFAULT '' NOT NULL,
	`gateway` text,
	`network6` text,
	`gateway6` text,
	`mac_prefix` text,
	`reserved` text DEFAULT '[]' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_networks_uuid` ON `cluster_networks` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_networks_name` ON `cluster_networks` (`name`);--> statement-breakpoint
CREATE TABLE `cluster_nodes` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`bridge` text DEFAULT '' NOT NULL,
	`group_uuid` text DEFAULT '' NOT NULL,
	`primary_ip` text DEFAULT '' NOT NULL,
	`secondary_ip` text DEFAULT '' NOT NULL,
	`offline` integer DEFAULT 0 NOT NULL,
	`drained` integer DEFAULT 0 NOT NULL,
	`master_candidate` integer DEFAULT 1 NOT NULL,
	`master_capable` integer DEFAULT 1 NOT NULL,
	`vm_capable` integer DEFAULT 1 NOT NULL,
	`powered` integer DEFAULT 1 NOT NULL,
	`machine` text,
	`ndparams` text DEFAULT '{}' NOT NULL,
	`hv_state` text DEFAULT '{}' NOT NULL,
	`disk_state` text DEFAULT '{}' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`group_uuid`) REFERENCES `cluster_groups`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_nodes_uuid` ON `cluster_nodes` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_nodes_name` ON `cluster_nodes` (`name`);--> statement-breakpoint
CREATE INDEX `cluster_nodes_bridge` ON `cluster_nodes` (`bridge`);--> statement-breakpoint
CREATE INDEX `cluster_nodes_group_uuid` ON `cluster_nodes` (`group_uuid`);--> statement-breakpoint
CREATE TABLE `cluster_config` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`master` text,
	`params` text DEFAULT '{}' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`sealed` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_config_uuid` ON `cluster_config` (`uuid`);--> statement-breakpoint
CREATE TABLE `cluster_hosts` (
	`id` integer PRIMARY KEY NOT NULL,
	`node` text DEFAULT '' NOT NULL,
	`facts` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node`) REFERENCES `cluster_nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_hosts_node` ON `cluster_hosts` (`node`);--> statement-breakpoint
CREATE TABLE `cluster_instances` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`primary_node` text DEFAULT '' NOT NULL,
	`secondary_node` text,
	`target_node` text,
	`os` text DEFAULT '' NOT NULL,
	`hypervisor` text DEFAULT 'kvm' NOT NULL,
	`hvparams` text DEFAULT '{}' NOT NULL,
	`beparams` text DEFAULT '{}' NOT NULL,
	`osparams` text DEFAULT '{}' NOT NULL,
	`sealed` text,
	`admin_state` text DEFAULT 'down' NOT NULL,
	`admin_state_source` text DEFAULT 'admin' NOT NULL,
	`disk_template` text DEFAULT 'diskless' NOT NULL,
	`disks` text DEFAULT '[]' NOT NULL,
	`disks_active` integer DEFAULT 0 NOT NULL,
	`nics` text DEFAULT '[]' NOT NULL,
	`network_port` integer,
	`forthcoming` integer DEFAULT 0 NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`primary_node`) REFERENCES `cluster_nodes`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`secondary_node`) REFERENCES `cluster_nodes`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`target_node`) REFERENCES `cluster_nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_instances_uuid` ON `cluster_instances` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_instances_name` ON `cluster_instances` (`name`);--> statement-breakpoint
CREATE INDEX `cluster_instances_primary_node` ON `cluster_instances` (`primary_node`);--> statement-breakpoint
CREATE INDEX `cluster_instances_secondary_node` ON `cluster_instances` (`secondary_node`) WHERE "secondary_node" is not null;--> statement-breakpoint
CREATE INDEX `cluster_instances_target_node` ON `cluster_instances` (`target_node`) WHERE "target_node" is not null;--> statement-breakpoint
CREATE TABLE `cluster_jobs` (
	`id` integer PRIMARY KEY NOT NULL,
	`number` integer DEFAULT 0 NOT NULL,
	`status` text DEFAULT 'queued' NOT NULL,
	`ops` text DEFAULT '[]' NOT NULL,
	`sealed` text,
	`work` text,
	`origin` text DEFAULT '{"requestId":"","actor":null}' NOT NULL,
	`started_at` integer,
	`ended_at` integer,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_jobs_number` ON `cluster_jobs` (`number`);--> statement-breakpoint
CREATE INDEX `cluster_jobs_unfinished` ON `cluster_jobs` (`number`) WHERE ended_at is null;--> statement-breakpoint
CREATE TABLE `cluster_sightings` (
	`node` text NOT NULL,
	`instance` text NOT NULL,
	`state` text NOT NULL,
	`memory` integer NOT NULL,
	`vcpus` integer NOT NULL,
	`at` integer NOT NULL,
	PRIMARY KEY(`node`, `instance`)
);
--> statement-breakpoint
CREATE INDEX `cluster_sightings_instance` ON `cluster_sightings` (`instance`);