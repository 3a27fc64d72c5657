CREATE TABLE `epochs` (
	`number` integer PRIMARY KEY NOT NULL,
	`uuid` text NOT NULL,
	`cause` text NOT NULL,
	`began_at` integer NOT NULL,
	`resumed_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `epochs_observing` ON `epochs` ((resumed_at is null)) WHERE resumed_at is null;