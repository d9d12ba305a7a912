"""Links to flight controllers. North-east-down exists only in here."""
