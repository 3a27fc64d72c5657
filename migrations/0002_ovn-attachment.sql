CREATE TABLE `external_port_chassis` (
	`owner_id` text NOT NULL,
	`agent_id` text NOT NULL,
	`priority` integer NOT NULL,
	PRIMARY KEY(`owner_id`, `agent_id`),
	FOREIGN KEY (`agent_id`) REFERENCES `network_agents`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `external_port_chassis_agent_id` ON `external_port_chassis` (`agent_id`);--> statement-breakpoint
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
ALTER TABLE `network_agents` ADD `departed` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `network_agents` ADD `hosts_external_ports` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `network_agents` ADD `switching` text DEFAULT '{"bridge":"br-int","datapath":"","dpdk":false}' NOT NULL;--> statement-breakpoint
CREATE INDEX `network_agents_host` ON `network_agents` (`host`);--> statement-breakpoint
CREATE INDEX `network_ports_host_id` ON `network_ports` (`host_id`);