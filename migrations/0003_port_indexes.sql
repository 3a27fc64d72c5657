CREATE INDEX `network_ports_with_pairs` ON `network_ports` (`network_id`) WHERE allowed_address_pairs != '[]';--> statement-breakpoint
CREATE INDEX `network_ports_not_normal` ON `network_ports` (`id`) WHERE vnic_type != 'normal';--> statement-breakpoint
CREATE INDEX `network_ports_failed` ON `network_ports` (`id`) WHERE vif_type = 'binding_failed';