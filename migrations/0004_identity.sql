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
CREATE TABLE `implied_roles` (
	`prior_id` text NOT NULL,
	`implied_id` text NOT NULL,
	PRIMARY KEY(`prior_id`, `implied_id`),
	FOREIGN KEY (`prior_id`) REFERENCES `roles`(`uuid`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`implied_id`) REFERENCES `roles`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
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
	`revision` integer DEFAULT 0 NOT NULL,
	`created_at` integer,
	`updated_at` integer,
	FOREIGN KEY (`domain_id`) REFERENCES `domains`(`uuid`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `projects_uuid` ON `projects` (`uuid`);--> statement-breakpoint
CREATE UNIQUE INDEX `projects_domain_id_name` ON `projects` (`domain_id`,`name`);--> statement-breakpoint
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
CREATE TABLE `identity_seeds` (
	`label` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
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
ALTER TABLE `nodes` ADD `allocation_uuid` text;--> statement-breakpoint
ALTER TABLE `nodes` ADD `chassis_uuid` text REFERENCES chassis(uuid);--> statement-breakpoint
ALTER TABLE `nodes` ADD `parent_node` text;--> statement-breakpoint
ALTER TABLE `nodes` ADD `traits` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `nodes` ADD `console_enabled` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `nodes` ADD `disable_power_off` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `nodes` ADD `target_raid_config` text DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE `nodes` ADD `service_step` text DEFAULT '{}' NOT NULL;--> statement-breakpoint
CREATE INDEX `nodes_chassis_uuid` ON `nodes` (`chassis_uuid`) WHERE "chassis_uuid" is not null;--> statement-breakpoint
CREATE INDEX `nodes_parent_node` ON `nodes` (`parent_node`) WHERE "parent_node" is not null;