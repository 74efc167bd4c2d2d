<com.absent.Unused />
