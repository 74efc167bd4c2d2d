//! What each release does with an app's code when it is installed.
