CREATE TABLE `network_quota_tallies` (
	`project_id` text NOT NULL,
	`resource` text NOT NULL,
	`last_id` integer NOT NULL,
	`last_uuid` text NOT NULL,
	`counted` integer NOT NULL,
	PRIMARY KEY(`project_id`, `resource`)
);
--> statement-breakpoint
DROP INDEX `cluster_nodes_group_uuid`;--> statement-breakpoint
CREATE UNIQUE INDEX `cluster_nodes_group_uuid_uuid` ON `cluster_nodes` (`group_uuid`,`uuid`);--> statement-breakpoint
CREATE INDEX `bridges_of_machines` ON `bridges` (`id`) WHERE hardware_types != '[]' or netboot is not null;--> statement-breakpoint
CREATE INDEX `bridges_of_ovn` ON `bridges` (`id`) WHERE instr(features, '"ovn"') > 0;--> statement-breakpoint
CREATE INDEX `floating_ips_floating_ip_address` ON `floating_ips` (`floating_ip_address`);--> statement-breakpoint
CREATE INDEX `network_agents_agent_type` ON `network_agents` (`agent_type`);--> statement-breakpoint
CREATE INDEX `network_ports_name` ON `network_ports` (`name`) WHERE name != '';--> statement-breakpoint
CREATE INDEX `networks_name` ON `networks` (`name`) WHERE name != '';--> statement-breakpoint
CREATE INDEX `networks_external` ON `networks` (`id`) WHERE external = 1;--> statement-breakpoint
CREATE INDEX `network_quotas_large` ON `network_quotas` (`resource`) WHERE allowed > 1000;--> statement-breakpoint
CREATE INDEX `routers_name` ON `routers` (`name`) WHERE name != '';--> statement-breakpoint
CREATE INDEX `network_security_groups_name` ON `network_security_groups` (`name`) WHERE name != '';--> statement-breakpoint
CREATE INDEX `subnets_name` ON `subnets` (`name`) WHERE name != '';