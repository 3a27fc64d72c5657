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
CREATE TABLE `external_port_chassis` (
	`owner_id` text NOT NULL,
	`agent_id` text NOT NULL,
	`priority` integer NOT NULL,
	PRIMARY KEY(`owner_id`, `agent_id`),
	FOREIGN KEY (`agent_id`) REFERENCES `network_agents`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `external_port_chassis_agent_id` ON `external_port_chassis` (`agent_id`);--> statement-breakpoint
CREATE TABLE `bridge_fences` (
	`bridge` text NOT NULL,
	`node` text NOT NULL,
	PRIMARY KEY(`bridge`, `node`)
);
--> statement-breakpoint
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
CREATE UNIQUE INDEX `cluster_filters_uuid` ON `cluster_filters` (`uuid`);--> statement-breakpoint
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
CREATE TABLE `cluster_hosts` (
	`id` integer PRIMARY KEY NOT NULL,
	`node` text DEFAULT '' NOT NULL,
	`facts` text,
	`watched_boot` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node`) REFERENCES `cluster_nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_hosts_node` ON `cluster_hosts` (`node`);--> statement-breakpoint
CREATE TABLE `inactive_port_bindings` (
	`id` integer PRIMARY KEY NOT NULL,
	`port_id` text DEFAULT '' NOT NULL,
	`host_id` text DEFAULT '' NOT NULL,
	`vnic_type` text DEFAULT '' NOT NULL,
	`profile` text DEFAULT '{}' NOT NULL,
	`vif_type` text DEFAULT '' NOT NULL,
	`vif_details` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`port_id`) REFERENCES `network_ports`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `inactive_port_bindings_port_id_host_id` ON `inactive_port_bindings` (`port_id`,`host_id`);--> statement-breakpoint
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
CREATE TABLE `ovn_attachment` (
	`id` integer PRIMARY KEY NOT NULL,
	`deployment` text DEFAULT '' NOT NULL,
	`database` text,
	`bridge` text,
	`stop` text,
	`accepted` text,
	`max_tunid` integer,
	`generation` integer DEFAULT 0 NOT NULL,
	`review` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE TABLE `change_log_hours` (
	`hour` integer PRIMARY KEY NOT NULL,
	`first` integer NOT NULL,
	`last` integer NOT NULL
);
--> statement-breakpoint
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
CREATE UNIQUE INDEX `cluster_users_name` ON `cluster_users` (`name`);--> statement-breakpoint
CREATE TABLE `cluster_restarts` (
	`instance` text PRIMARY KEY NOT NULL,
	`attempts` integer NOT NULL,
	`next_at` integer NOT NULL
);
--> statement-breakpoint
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
CREATE INDEX `cluster_sightings_instance` ON `cluster_sightings` (`instance`);--> statement-breakpoint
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
ALTER TABLE `bios_settings` ADD `attribute_type` text;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `allowable_values` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `lower_bound` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `upper_bound` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `min_length` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `max_length` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `read_only` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `reset_required` integer;--> statement-breakpoint
ALTER TABLE `bios_settings` ADD `unique` integer;--> statement-breakpoint
ALTER TABLE `bridges` ADD `features` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `network_agents` ADD `departed` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `network_agents` ADD `hosts_external_ports` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `network_agents` ADD `switching` text DEFAULT '{"bridge":"br-int","datapath":"","dpdk":false}' NOT NULL;--> statement-breakpoint
CREATE INDEX `network_agents_host` ON `network_agents` (`host`);--> statement-breakpoint
ALTER TABLE `nodes` ADD `raid_config` text DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE `nodes` ADD `health` text;--> statement-breakpoint
ALTER TABLE `nodes` ADD `secure_boot` integer;--> statement-breakpoint
ALTER TABLE `ports` ADD `vif` text;--> statement-breakpoint
CREATE INDEX `ports_vif` ON `ports` (`vif`) WHERE "vif" is not null;--> statement-breakpoint
ALTER TABLE `portgroups` ADD `vif` text;--> statement-breakpoint
CREATE INDEX `portgroups_vif` ON `portgroups` (`vif`) WHERE "vif" is not null;--> statement-breakpoint
CREATE INDEX `network_ports_host_id` ON `network_ports` (`host_id`);--> statement-breakpoint
CREATE INDEX `network_ports_with_pairs` ON `network_ports` (`network_id`) WHERE allowed_address_pairs != '[]';--> statement-breakpoint
CREATE INDEX `network_ports_not_normal` ON `network_ports` (`id`) WHERE vnic_type != 'normal';--> statement-breakpoint
CREATE INDEX `network_ports_failed` ON `network_ports` (`id`) WHERE vif_type = 'binding_failed';