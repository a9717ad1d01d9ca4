"""The text edits that mend findings. `actions.fixes_for` is the way in. Nothing here knows of editors."""
