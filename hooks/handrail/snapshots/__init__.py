"""Snapshots of a project, from which whatever a session did can be undone."""
