package com.example;

import android.app.Activity;
import android.content.Context;
import android.os.Bundle;
import android.util.AttributeSet;
import android.view.View;
import com.absent.Tracer;
import java.util.ServiceLoader;

public class Main extends Activity {
    @Override
    protected void onCreate(Bundle state) {
        setContentView(R.layout.main);
        new Levels().run();
        new Handlers().run();
        Gaps.run();
        ServiceLoader.load(Runnable.class);
        errorLoadThroughHelper();
    }

    static void load(String name) {
        System.loadLibrary(name);
    }

    void errorLoadThroughHelper() {
        load("codec");
    }

    public static class Dial extends View {
        public Dial(Context context, AttributeSet attributes) {
            super(context, attributes);
            errorFromLayout();
        }

        void errorFromLayout() {
            Tracer.begin();
        }

        @Override
        public void onPointerCaptureChange(boolean hasCapture) {
            noteFromNewerCallback();
        }

        void noteFromNewerCallback() {
            setTooltipText("");
        }
    }

    public static class Bare extends View {
        public Bare(Context context) {
            super(context);
        }
    }

    public static class Task implements Runnable {
        @Override
        public void run() {
            errorFromServiceFile();
        }

        void errorFromServiceFile() {
            Tracer.begin();
        }
    }

    static class Hidden extends Activity {}
}
