-- Snapshots are described in their own git stores, and outlive this database.

CREATE INDEX events_by_changed_file ON events (session_id, json_extract(data, '$.path')) WHERE kind = 'file_changed';
