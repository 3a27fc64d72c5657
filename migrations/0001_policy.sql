CREATE TABLE `policy_overrides` (
	`name` text PRIMARY KEY NOT NULL,
	`rule` text NOT NULL
);
