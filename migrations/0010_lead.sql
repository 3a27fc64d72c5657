CREATE TABLE `cluster_restarts` (
	`instance` text PRIMARY KEY NOT NULL,
	`attempts` integer NOT NULL,
	`next_at` integer NOT NULL
);
