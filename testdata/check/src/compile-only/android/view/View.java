package android.view;

public class View {
    public View(android.content.Context context) {}

    public View(android.content.Context context, android.util.AttributeSet attributes) {}

    public void setTooltipText(CharSequence text) {} // API 26

    public void onPointerCaptureChange(boolean hasCapture) {} // API 26
}
