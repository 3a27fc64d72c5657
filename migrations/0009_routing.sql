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
CREATE INDEX `auto_allocated_topologies_router_id` ON `auto_allocated_topologies` (`router_id`) WHERE "router_id" is not null;