package android.security;

/** Declares the one API 23 call, so that any android.jar can build the demo. */
public abstract class NetworkSecurityPolicy {
    public static native NetworkSecurityPolicy getInstance();

    public abstract boolean isCleartextTrafficPermitted();
}
