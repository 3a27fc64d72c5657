ALTER TABLE `deploy_templates` ADD `secrets` text;--> statement-breakpoint
ALTER TABLE `runbooks` ADD `secrets` text;