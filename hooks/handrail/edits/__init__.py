"""What happens around an edit: formatting, security patterns and the user's own rules."""
