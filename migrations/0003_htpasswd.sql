CREATE TABLE `htpasswd_users` (
	`name` text PRIMARY KEY NOT NULL,
	`hash` text NOT NULL,
	`role` text NOT NULL
);
