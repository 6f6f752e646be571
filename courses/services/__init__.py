"""Everything that changes or asks a course. Commands, the admin and REST all come through here."""
