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
CREATE TABLE `address_scopes` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`ip_version` integer DEFAULT 4 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `address_scopes_uuid` ON `address_scopes` (`uuid`);--> statement-breakpoint
CREATE INDEX `address_scopes_project_id` ON `address_scopes` (`project_id`);--> statement-breakpoint
CREATE TABLE `allocations` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text,
	`extra` text DEFAULT '{}' NOT NULL,
	`resource_class` text,
	`traits` text DEFAULT '[]' NOT NULL,
	`candidate_nodes` text DEFAULT '[]' NOT NULL,
	`owner` text,
	`state` text DEFAULT 'allocating' NOT NULL,
	`node_uuid` text,
	`last_error` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node_uuid`) REFERENCES `nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `allocations_uuid` ON `allocations` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `allocations_name` ON `allocations` (`name`) WHERE "name" is not null;--> statement-breakpoint
CREATE INDEX `allocations_owner` ON `allocations` (`owner`) WHERE "owner" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX `allocations_node_uuid` ON `allocations` (`node_uuid`) WHERE "node_uuid" is not null;--> statement-breakpoint
CREATE TABLE `application_credentials` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`description` text,
	`user_id` text DEFAULT '' NOT NULL,
	`project_id` text,
	`roles` text DEFAULT '[]' NOT NULL,
	`expires_at` integer,
	`unrestricted` integer DEFAULT 0 NOT NULL,
	`secret_hash` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `application_credentials_uuid` ON `application_credentials` (`uuid`);--> statement-breakpoint
CREATE INDEX `application_credentials_project_id` ON `application_credentials` (`project_id`);--> statement-breakpoint
CREATE UNIQUE INDEX `application_credentials_user_id_name` ON `application_credentials` (`user_id`,`name`);--> statement-breakpoint
CREATE TABLE `role_assignments` (
	`user_id` text NOT NULL,
	`kind` text NOT NULL,
	`scope_id` text NOT NULL,
	`role_id` text NOT NULL,
	PRIMARY KEY(`user_id`, `scope_id`, `role_id`),
	FOREIGN KEY (`user_id`) REFERENCES `users`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`role_id`) REFERENCES `roles`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `role_assignments_scope_id` ON `role_assignments` (`scope_id`);--> statement-breakpoint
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
CREATE TABLE `bios_settings` (
	`id` integer PRIMARY KEY NOT NULL,
	`node_uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`value` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node_uuid`) REFERENCES `nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `bios_settings_node_uuid_name` ON `bios_settings` (`node_uuid`,`name`);--> statement-breakpoint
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
CREATE TABLE `deploy_templates` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`description` text,
	`steps` text DEFAULT '[]' NOT NULL,
	`extra` text DEFAULT '{}' NOT NULL,
	`secrets` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `deploy_templates_uuid` ON `deploy_templates` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `deploy_templates_name` ON `deploy_templates` (`name`);--> statement-breakpoint
CREATE TABLE `domains` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`description` text,
	`enabled` integer DEFAULT 1 NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`options` text DEFAULT '{}' NOT NULL,
	`extra` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `domains_uuid` ON `domains` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `domains_name` ON `domains` (`name`);--> statement-breakpoint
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
CREATE TABLE `endpoints` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`service_id` text DEFAULT '' NOT NULL,
	`interface` text DEFAULT '' NOT NULL,
	`region_id` text,
	`url` text DEFAULT '' NOT NULL,
	`enabled` integer DEFAULT 1 NOT NULL,
	`extra` text DEFAULT '{}' NOT NULL,
	`built_in` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`service_id`) REFERENCES `services`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`region_id`) REFERENCES `regions`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `endpoints_uuid` ON `endpoints` (`uuid`);--> statement-breakpoint
CREATE TABLE `network_flavor_profiles` (
	`flavor_id` text NOT NULL,
	`profile_id` text NOT NULL,
	PRIMARY KEY(`flavor_id`, `profile_id`),
	FOREIGN KEY (`flavor_id`) REFERENCES `network_flavors`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`profile_id`) REFERENCES `service_profiles`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `network_flavor_profiles_profile_id` ON `network_flavor_profiles` (`profile_id`);--> statement-breakpoint
CREATE TABLE `network_flavors` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`enabled` integer DEFAULT 1 NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`service_type` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_flavors_uuid` ON `network_flavors` (`uuid`);--> statement-breakpoint
CREATE TABLE `floating_ips` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`floating_network_id` text DEFAULT '' NOT NULL,
	`floating_ip_address` text,
	`floating_port_id` text DEFAULT '' NOT NULL,
	`port_id` text,
	`fixed_ip_address` text,
	`router_id` text,
	`dns_name` text DEFAULT '' NOT NULL,
	`dns_domain` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`floating_network_id`) REFERENCES `networks`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`floating_port_id`) REFERENCES `network_ports`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`port_id`) REFERENCES `network_ports`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`router_id`) REFERENCES `routers`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `floating_ips_uuid` ON `floating_ips` (`uuid`);--> statement-breakpoint
CREATE INDEX `floating_ips_project_id` ON `floating_ips` (`project_id`);--> statement-breakpoint
CREATE INDEX `floating_ips_floating_network_id` ON `floating_ips` (`floating_network_id`);--> statement-breakpoint
CREATE UNIQUE INDEX `floating_ips_floating_port_id` ON `floating_ips` (`floating_port_id`);--> statement-breakpoint
CREATE INDEX `floating_ips_router_id` ON `floating_ips` (`router_id`) WHERE "router_id" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX `floating_ips_port_id_fixed_ip_address_floating_network_id` ON `floating_ips` (`port_id`,`fixed_ip_address`,`floating_network_id`);--> statement-breakpoint
CREATE TABLE `network_port_security_groups` (
	`id` integer PRIMARY KEY NOT NULL,
	`port_id` text NOT NULL,
	`security_group_id` text NOT NULL,
	FOREIGN KEY (`port_id`) REFERENCES `network_ports`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`security_group_id`) REFERENCES `network_security_groups`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_port_security_groups_pair` ON `network_port_security_groups` (`port_id`,`security_group_id`);--> statement-breakpoint
CREATE INDEX `network_port_security_groups_group` ON `network_port_security_groups` (`security_group_id`);--> statement-breakpoint
CREATE TABLE `guard` (
	`holds` integer NOT NULL,
	CONSTRAINT "guard_holds" CHECK("guard"."holds" = 1)
);
--> statement-breakpoint
CREATE TABLE `node_history` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`node_uuid` text DEFAULT '' NOT NULL,
	`severity` text DEFAULT 'INFO' NOT NULL,
	`event` text DEFAULT '' NOT NULL,
	`event_type` text DEFAULT '' NOT NULL,
	`conductor` text,
	`user` text,
	`project` text,
	`state` text,
	`target_provision_state` text,
	`duration_seconds` integer,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node_uuid`) REFERENCES `nodes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `node_history_uuid` ON `node_history` (`uuid`);--> statement-breakpoint
CREATE INDEX `node_history_node_uuid` ON `node_history` (`node_uuid`);--> statement-breakpoint
CREATE TABLE `htpasswd_users` (
	`name` text PRIMARY KEY NOT NULL,
	`hash` text NOT NULL,
	`role` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `implied_roles` (
	`prior_id` text NOT NULL,
	`implied_id` text NOT NULL,
	PRIMARY KEY(`prior_id`, `implied_id`),
	FOREIGN KEY (`prior_id`) REFERENCES `roles`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`implied_id`) REFERENCES `roles`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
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
CREATE TABLE `ip_allocations` (
	`subnet_id` text NOT NULL,
	`port_id` text NOT NULL,
	`ip_address` text NOT NULL,
	`address` text NOT NULL,
	`below` text NOT NULL,
	`above` text NOT NULL,
	`ends_run` integer NOT NULL,
	PRIMARY KEY(`subnet_id`, `address`),
	FOREIGN KEY (`subnet_id`) REFERENCES `subnets`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`port_id`) REFERENCES `network_ports`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `ip_allocations_gaps` ON `ip_allocations` (`subnet_id`,`address`) WHERE ends_run = 1;--> statement-breakpoint
CREATE INDEX `ip_allocations_port_id` ON `ip_allocations` (`port_id`);--> statement-breakpoint
CREATE INDEX `ip_allocations_ip_address` ON `ip_allocations` (`ip_address`);--> statement-breakpoint
CREATE TABLE `network_logs` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`resource_type` text DEFAULT '' NOT NULL,
	`resource_id` text,
	`target_id` text,
	`event` text DEFAULT 'ALL' NOT NULL,
	`enabled` integer DEFAULT 1 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`resource_id`) REFERENCES `network_security_groups`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`target_id`) REFERENCES `network_ports`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_logs_uuid` ON `network_logs` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_logs_project_id` ON `network_logs` (`project_id`);--> statement-breakpoint
CREATE INDEX `network_logs_resource_id` ON `network_logs` (`resource_id`) WHERE "resource_id" is not null;--> statement-breakpoint
CREATE INDEX `network_logs_target_id` ON `network_logs` (`target_id`) WHERE "target_id" is not null;--> statement-breakpoint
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
CREATE TABLE `network_agents` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`agent_type` text DEFAULT '' NOT NULL,
	`binary` text DEFAULT '' NOT NULL,
	`host` text DEFAULT '' NOT NULL,
	`description` text,
	`admin_state_up` integer DEFAULT 1 NOT NULL,
	`alive` integer DEFAULT 0 NOT NULL,
	`heartbeat_timestamp` integer,
	`configurations` text DEFAULT '{}' NOT NULL,
	`zones` text DEFAULT '[]' NOT NULL,
	`physical_networks` text DEFAULT '[]' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_agents_uuid` ON `network_agents` (`uuid`);--> statement-breakpoint
CREATE TABLE `network_ports` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`network_id` text DEFAULT '' NOT NULL,
	`admin_state_up` integer DEFAULT 1 NOT NULL,
	`status` text DEFAULT 'DOWN' NOT NULL,
	`mac_address` text DEFAULT '' NOT NULL,
	`fixed_ips` text DEFAULT '[]' NOT NULL,
	`ip_allocation` text DEFAULT 'immediate' NOT NULL,
	`device_id` text DEFAULT '' NOT NULL,
	`device_owner` text DEFAULT '' NOT NULL,
	`device_profile` text,
	`numa_affinity_policy` text,
	`port_security_enabled` integer DEFAULT 1 NOT NULL,
	`allowed_address_pairs` text DEFAULT '[]' NOT NULL,
	`extra_dhcp_opts` text DEFAULT '[]' NOT NULL,
	`dns_name` text DEFAULT '' NOT NULL,
	`dns_domain` text DEFAULT '' NOT NULL,
	`host_id` text DEFAULT '' NOT NULL,
	`vnic_type` text DEFAULT 'normal' NOT NULL,
	`profile` text DEFAULT '{}' NOT NULL,
	`vif_type` text DEFAULT 'unbound' NOT NULL,
	`vif_details` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`network_id`) REFERENCES `networks`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_ports_uuid` ON `network_ports` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_ports_project_id` ON `network_ports` (`project_id`);--> statement-breakpoint
CREATE INDEX `network_ports_network_id` ON `network_ports` (`network_id`);--> statement-breakpoint
CREATE INDEX `network_ports_device_id` ON `network_ports` (`device_id`);--> statement-breakpoint
CREATE UNIQUE INDEX `network_ports_mac_address_network_id` ON `network_ports` (`mac_address`,`network_id`);--> statement-breakpoint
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
	`allocation_uuid` text,
	`chassis_uuid` text,
	`parent_node` text,
	`traits` text DEFAULT '[]' NOT NULL,
	`console_enabled` integer DEFAULT 0 NOT NULL,
	`disable_power_off` integer DEFAULT 0 NOT NULL,
	`target_raid_config` text DEFAULT '{}' NOT NULL,
	`service_step` text DEFAULT '{}' NOT NULL,
	`driver_secrets` text,
	`instance_secrets` text,
	`config_drive` text,
	`placement` integer DEFAULT 0 NOT NULL,
	`work` text,
	`work_bridge` text,
	`agent` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`chassis_uuid`) REFERENCES `chassis`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `nodes_uuid` ON `nodes` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `nodes_name` ON `nodes` (`name`) WHERE "name" is not null;--> statement-breakpoint
CREATE INDEX `nodes_owner` ON `nodes` (`owner`) WHERE "owner" is not null;--> statement-breakpoint
CREATE INDEX `nodes_lessee` ON `nodes` (`lessee`) WHERE "lessee" is not null;--> statement-breakpoint
CREATE INDEX `nodes_shard` ON `nodes` (`shard`) WHERE "shard" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX `nodes_instance_uuid` ON `nodes` (`instance_uuid`) WHERE "instance_uuid" is not null;--> statement-breakpoint
CREATE INDEX `nodes_provision_state` ON `nodes` (`provision_state`);--> statement-breakpoint
CREATE INDEX `nodes_chassis_uuid` ON `nodes` (`chassis_uuid`) WHERE "chassis_uuid" is not null;--> statement-breakpoint
CREATE INDEX `nodes_parent_node` ON `nodes` (`parent_node`) WHERE "parent_node" is not null;--> statement-breakpoint
CREATE INDEX `nodes_work_bridge` ON `nodes` (`work_bridge`) WHERE "work_bridge" is not null;--> statement-breakpoint
CREATE TABLE `network_segment_openings` (
	`pool` text NOT NULL,
	`first` integer NOT NULL,
	PRIMARY KEY(`pool`, `first`)
);
--> statement-breakpoint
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
CREATE TABLE `policy_overrides` (
	`name` text PRIMARY KEY NOT NULL,
	`rule` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `port_forwardings` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`floatingip_id` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`protocol` text DEFAULT '' NOT NULL,
	`external_port` integer,
	`external_port_range` text,
	`internal_port_id` text DEFAULT '' NOT NULL,
	`internal_ip_address` text DEFAULT '' NOT NULL,
	`internal_port` integer,
	`internal_port_range` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`floatingip_id`) REFERENCES `floating_ips`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`internal_port_id`) REFERENCES `network_ports`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `port_forwardings_uuid` ON `port_forwardings` (`uuid`);--> statement-breakpoint
CREATE INDEX `port_forwardings_floatingip_id` ON `port_forwardings` (`floatingip_id`);--> statement-breakpoint
CREATE INDEX `port_forwardings_internal_port_id` ON `port_forwardings` (`internal_port_id`);--> statement-breakpoint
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
	`portgroup_uuid` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`node_uuid`) REFERENCES `nodes`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`portgroup_uuid`) REFERENCES `portgroups`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `ports_uuid` ON `ports` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `ports_address` ON `ports` (`address`);--> statement-breakpoint
CREATE INDEX `ports_node_uuid` ON `ports` (`node_uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `ports_name` ON `ports` (`name`) WHERE "name" is not null;--> statement-breakpoint
CREATE INDEX `ports_portgroup_uuid` ON `ports` (`portgroup_uuid`) WHERE "portgroup_uuid" is not null;--> statement-breakpoint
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
CREATE TABLE `projects` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`domain_id` text DEFAULT '' NOT NULL,
	`description` text,
	`enabled` integer DEFAULT 1 NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`options` text DEFAULT '{}' NOT NULL,
	`extra` text DEFAULT '{}' NOT NULL,
	`is_admin` integer DEFAULT 0 NOT NULL,
	`creator_project_id` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`domain_id`) REFERENCES `domains`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `projects_uuid` ON `projects` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `projects_domain_id_name` ON `projects` (`domain_id`,`name`);--> statement-breakpoint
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
CREATE INDEX `network_rbac_policies_target_project` ON `network_rbac_policies` (`target_project`);--> statement-breakpoint
CREATE UNIQUE INDEX `network_rbac_policies_object_id_action_target_project` ON `network_rbac_policies` (`object_id`,`action`,`target_project`);--> statement-breakpoint
CREATE TABLE `regions` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`description` text,
	`extra` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `regions_uuid` ON `regions` (`uuid`);--> statement-breakpoint
CREATE TABLE `revocations` (
	`subject` text PRIMARY KEY NOT NULL,
	`user_id` text,
	`mark` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `revocations_mark` ON `revocations` (`mark`);--> statement-breakpoint
CREATE TABLE `roles` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`description` text,
	`options` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `roles_uuid` ON `roles` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `roles_name` ON `roles` (`name`);--> statement-breakpoint
CREATE TABLE `router_chassis` (
	`router_id` text NOT NULL,
	`agent_id` text NOT NULL,
	`priority` integer NOT NULL,
	PRIMARY KEY(`agent_id`, `router_id`),
	FOREIGN KEY (`router_id`) REFERENCES `routers`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`agent_id`) REFERENCES `network_agents`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `router_chassis_priority` ON `router_chassis` (`router_id`,`priority`);--> statement-breakpoint
CREATE TABLE `router_ports` (
	`port_id` text PRIMARY KEY NOT NULL,
	`router_id` text NOT NULL,
	`network_id` text NOT NULL,
	`gateway` integer,
	FOREIGN KEY (`port_id`) REFERENCES `network_ports`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`router_id`) REFERENCES `routers`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `router_ports_router_id` ON `router_ports` (`router_id`);--> statement-breakpoint
CREATE INDEX `router_ports_network_id` ON `router_ports` (`network_id`);--> statement-breakpoint
CREATE TABLE `routers` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`admin_state_up` integer DEFAULT 1 NOT NULL,
	`status` text DEFAULT '' NOT NULL,
	`enable_snat` integer DEFAULT 1 NOT NULL,
	`ha` integer,
	`enable_default_route_ecmp` integer,
	`enable_default_route_bfd` integer,
	`routes` text DEFAULT '[]' NOT NULL,
	`flavor_id` text,
	`availability_zone_hints` text DEFAULT '[]' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`flavor_id`) REFERENCES `network_flavors`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `routers_uuid` ON `routers` (`uuid`);--> statement-breakpoint
CREATE INDEX `routers_project_id` ON `routers` (`project_id`);--> statement-breakpoint
CREATE INDEX `routers_flavor_id` ON `routers` (`flavor_id`) WHERE "flavor_id" is not null;--> statement-breakpoint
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
	`secrets` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `runbooks_uuid` ON `runbooks` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `runbooks_name` ON `runbooks` (`name`);--> statement-breakpoint
CREATE INDEX `runbooks_owner` ON `runbooks` (`owner`) WHERE "owner" is not null;--> statement-breakpoint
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
CREATE TABLE `identity_seeds` (
	`label` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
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
CREATE UNIQUE INDEX `network_segments_pool_segmentation_id` ON `network_segments` (`pool`,`segmentation_id`);--> statement-breakpoint
CREATE TABLE `service_profiles` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`enabled` integer DEFAULT 1 NOT NULL,
	`driver` text DEFAULT '' NOT NULL,
	`metainfo` text DEFAULT '' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `service_profiles_uuid` ON `service_profiles` (`uuid`);--> statement-breakpoint
CREATE TABLE `services` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`type` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`description` text,
	`enabled` integer DEFAULT 1 NOT NULL,
	`extra` text DEFAULT '{}' NOT NULL,
	`built_in` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `services_uuid` ON `services` (`uuid`);--> statement-breakpoint
CREATE TABLE `settings` (
	`name` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `network_stock_rules` (
	`made` integer PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `subnet_pools` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`prefixes` text DEFAULT '[]' NOT NULL,
	`ip_version` integer DEFAULT 4 NOT NULL,
	`default_prefixlen` integer DEFAULT 0 NOT NULL,
	`min_prefixlen` integer DEFAULT 0 NOT NULL,
	`max_prefixlen` integer DEFAULT 0 NOT NULL,
	`default_quota` integer,
	`is_default` integer DEFAULT 0 NOT NULL,
	`address_scope_id` text,
	`claims` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`address_scope_id`) REFERENCES `address_scopes`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `subnet_pools_uuid` ON `subnet_pools` (`uuid`);--> statement-breakpoint
CREATE INDEX `subnet_pools_project_id` ON `subnet_pools` (`project_id`);--> statement-breakpoint
CREATE INDEX `subnet_pools_address_scope_id` ON `subnet_pools` (`address_scope_id`) WHERE "address_scope_id" is not null;--> statement-breakpoint
CREATE TABLE `subnets` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`network_id` text DEFAULT '' NOT NULL,
	`ip_version` integer DEFAULT 4 NOT NULL,
	`cidr` text DEFAULT '' NOT NULL,
	`gateway_ip` text,
	`allocation_pools` text DEFAULT '[]' NOT NULL,
	`enable_dhcp` integer DEFAULT 1 NOT NULL,
	`dns_nameservers` text DEFAULT '[]' NOT NULL,
	`host_routes` text DEFAULT '[]' NOT NULL,
	`ipv6_ra_mode` text,
	`ipv6_address_mode` text,
	`service_types` text DEFAULT '[]' NOT NULL,
	`dns_publish_fixed_ip` integer DEFAULT 0 NOT NULL,
	`segment_id` text,
	`subnetpool_id` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`network_id`) REFERENCES `networks`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`segment_id`) REFERENCES `network_segments`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`subnetpool_id`) REFERENCES `subnet_pools`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `subnets_uuid` ON `subnets` (`uuid`);--> statement-breakpoint
CREATE INDEX `subnets_project_id` ON `subnets` (`project_id`);--> statement-breakpoint
CREATE INDEX `subnets_network_id` ON `subnets` (`network_id`);--> statement-breakpoint
CREATE INDEX `subnets_segment_id` ON `subnets` (`segment_id`) WHERE "segment_id" is not null;--> statement-breakpoint
CREATE INDEX `subnets_subnetpool_id` ON `subnets` (`subnetpool_id`) WHERE "subnetpool_id" is not null;--> statement-breakpoint
CREATE TABLE `network_subports` (
	`port_id` text PRIMARY KEY NOT NULL,
	`trunk_id` text NOT NULL,
	`segmentation_type` text NOT NULL,
	`segmentation_id` integer NOT NULL,
	FOREIGN KEY (`port_id`) REFERENCES `network_ports`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`trunk_id`) REFERENCES `network_trunks`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_subports_segmentation` ON `network_subports` (`trunk_id`,`segmentation_type`,`segmentation_id`);--> statement-breakpoint
CREATE TABLE `auto_allocated_topologies` (
	`id` integer PRIMARY KEY NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`network_id` text DEFAULT '' NOT NULL,
	`router_id` text,
	`is_whole` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`network_id`) REFERENCES `networks`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`router_id`) REFERENCES `routers`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `auto_allocated_topologies_project_id` ON `auto_allocated_topologies` (`project_id`);--> statement-breakpoint
CREATE INDEX `auto_allocated_topologies_network_id` ON `auto_allocated_topologies` (`network_id`);--> statement-breakpoint
CREATE INDEX `auto_allocated_topologies_router_id` ON `auto_allocated_topologies` (`router_id`) WHERE "router_id" is not null;--> statement-breakpoint
CREATE TABLE `network_trunks` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`project_id` text DEFAULT '' NOT NULL,
	`description` text DEFAULT '' NOT NULL,
	`tags` text DEFAULT '[]' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`admin_state_up` integer DEFAULT 1 NOT NULL,
	`port_id` text DEFAULT '' NOT NULL,
	`status` text DEFAULT 'DOWN' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`port_id`) REFERENCES `network_ports`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `network_trunks_uuid` ON `network_trunks` (`uuid`);--> statement-breakpoint
CREATE INDEX `network_trunks_project_id` ON `network_trunks` (`project_id`);--> statement-breakpoint
CREATE UNIQUE INDEX `network_trunks_port_id` ON `network_trunks` (`port_id`);--> statement-breakpoint
CREATE TABLE `users` (
	`id` integer PRIMARY KEY NOT NULL,
	`uuid` text DEFAULT '' NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`domain_id` text DEFAULT '' NOT NULL,
	`enabled` integer DEFAULT 1 NOT NULL,
	`default_project_id` text,
	`password_hash` text,
	`extra` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`domain_id`) REFERENCES `domains`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `users_uuid` ON `users` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `users_domain_id_name` ON `users` (`domain_id`,`name`);--> statement-breakpoint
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
CREATE UNIQUE INDEX `volume_targets_node_uuid_boot_index` ON `volume_targets` (`node_uuid`,`boot_index`);