"""Playing by hand. `app` runs the window, `conductor` keeps time, and `match` is what is played."""
