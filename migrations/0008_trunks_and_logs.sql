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
CREATE UNIQUE INDEX `network_trunks_port_id` ON `network_trunks` (`port_id`);