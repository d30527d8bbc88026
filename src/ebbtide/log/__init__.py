"""The answer log: its columns, and how files and tables become one."""
