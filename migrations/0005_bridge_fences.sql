CREATE TABLE `bridge_fences` (
	`bridge` text NOT NULL,
	`node` text NOT NULL,
	PRIMARY KEY(`bridge`, `node`)
);
