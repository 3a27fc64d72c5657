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
CREATE INDEX `subnets_subnetpool_id` ON `subnets` (`subnetpool_id`) WHERE "subnetpool_id" is not null;