"""People's work: verdicts, drawn marks and notes, each change recorded and undoable."""
