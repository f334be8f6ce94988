"""Shell text to the commands it runs and the paths it writes."""
