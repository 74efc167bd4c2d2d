<com.absent.Included />
