"""Course exports: Common Cartridge, with Canvas's additions, and Moodle backups."""
