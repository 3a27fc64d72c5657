CREATE TABLE `backup_transfers` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`manifest` text,
	`sequence` integer,
	`touched_at` integer NOT NULL
);
