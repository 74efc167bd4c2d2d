//! ELF shared objects, as far as the dynamic linker reads them.
