package com.example.demo;

import android.app.Activity;
import android.os.Build;
import android.os.Bundle;
import android.security.NetworkSecurityPolicy;
import android.widget.TextView;
import com.Foo;

public class MainActivity extends Activity {
    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        Greeter greeter = new PoliteGreeter();
        TextView text = new TextView(this);
        text.setText(greeter.greet(scheme() + Config.HOST) + Foo.average(Config.TIMEOUTS[2], Config.RETRIES));
        setContentView(text);
    }

    private static String scheme() {
        return Build.VERSION.SDK_INT >= 23 && Api23.allowsCleartext() ? "http://" : "https://";
    }

    /** Keeps the newer call in a class that older releases never load. */
    static class Api23 {
        static boolean allowsCleartext() {
            return NetworkSecurityPolicy.getInstance().isCleartextTrafficPermitted();
        }
    }
}
