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
DROP INDEX `nodes_name`;--> statement-breakpoint
CREATE INDEX `nodes_resource_class` ON `nodes` (`resource_class`) WHERE "resource_class" is not null;--> statement-breakpoint
CREATE INDEX `nodes_driver` ON `nodes` (`driver`);--> statement-breakpoint
CREATE INDEX `nodes_instance_name` ON `nodes` (`instance_name`) WHERE "instance_name" is not null;--> statement-breakpoint
CREATE INDEX `nodes_fault` ON `nodes` (`fault`) WHERE "fault" is not null;--> statement-breakpoint
CREATE INDEX `nodes_grouped` ON `nodes` (`conductor_group`) WHERE conductor_group != '';--> statement-breakpoint
CREATE INDEX `nodes_free` ON `nodes` (`resource_class`) WHERE provision_state = 'available' and instance_uuid is null;--> statement-breakpoint
CREATE INDEX `nodes_in_maintenance` ON `nodes` (`id`) WHERE maintenance = 1;--> statement-breakpoint
CREATE INDEX `nodes_retired` ON `nodes` (`id`) WHERE retired = 1;--> statement-breakpoint
CREATE UNIQUE INDEX `nodes_name` ON `nodes` (`name`);--> statement-breakpoint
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