package android.os;

public class VibrationEffect { // API 26
    public static VibrationEffect createOneShot(long milliseconds, int amplitude) {
        return null;
    }

    public int describeContents() {
        return 0;
    }
}
