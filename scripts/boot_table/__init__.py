"""Reads, updates and writes the boot table. docs/boot-class-path.md defines its format."""
