package com.example;

import com.absent.Tracer;

/** Uses of a class that is not packaged. A method's name starts with the severity of its finding. */
class Handlers {
    static final int MODE = Integer.parseInt(new java.io.File("mode").getName());
    static boolean tracing;

    void run() {
        noteThrowable();
        noteError();
        noteMultiCatch();
        errorSiblingType();
        errorRethrown();
        errorWrapped();
        errorSynchronized();
        noteFinallyInsideHandler();
        errorAfterTheTry();
        errorInTheHandler();
        try {
            between();
            errorOneCallerUncovered();
            Holder.touch();
        } catch (LinkageError e) {
            log();
        }
        errorOneCallerUncovered();
        warningProbeInSameMethod();
        warningProbeInHelper();
        warningProbeByUse();
        errorAfterProbeHasJoined();
        errorProbeThatAlwaysSucceeds();
        warningSwitchNeverSet();
        warningSystemProperty();
        warningConfiguredConstant();
        errorInstanceOf(this);
        errorCast(this);
    }

    static void log() {
        System.out.println();
    }

    void noteThrowable() {
        try {
            Tracer.begin();
        } catch (Throwable e) {
            log();
        }
    }

    void noteError() {
        try {
            Tracer.begin();
        } catch (Error e) {
            log();
        }
    }

    void noteMultiCatch() {
        try {
            Tracer.begin();
        } catch (RuntimeException | NoClassDefFoundError e) {
            log();
        }
    }

    void errorSiblingType() {
        try {
            log();
            Tracer.begin();
        } catch (NoSuchMethodError e) {
            log();
        }
    }

    void errorRethrown() {
        try {
            Tracer.begin();
        } catch (NoClassDefFoundError e) {
            log();
            throw e;
        }
    }

    void errorWrapped() {
        try {
            Tracer.begin();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    void errorSynchronized() {
        synchronized (this) {
            Tracer.begin();
        }
    }

    void noteFinallyInsideHandler() {
        try {
            try {
                Tracer.begin();
            } finally {
                log();
            }
        } catch (NoClassDefFoundError e) {
            log();
        }
    }

    void errorAfterTheTry() {
        try {
            log();
        } catch (NoClassDefFoundError e) {
            log();
        }
        Tracer.begin();
    }

    void errorInTheHandler() {
        try {
            log();
        } catch (RuntimeException e) {
            Tracer.begin();
        }
    }

    void between() {
        noteTwoCallersUp();
    }

    void noteTwoCallersUp() {
        Tracer.begin();
    }

    void errorOneCallerUncovered() {
        Tracer.begin();
    }

    static class Holder {
        static {
            noteInStaticInitializer();
        }

        static void noteInStaticInitializer() {
            Tracer.begin();
        }

        static void touch() {}
    }

    void warningProbeInSameMethod() {
        try {
            Class.forName("com.absent.Tracer");
        } catch (ClassNotFoundException e) {
            return;
        }
        Tracer.begin();
    }

    static boolean has(String name) {
        try {
            Class.forName(name);
            return true;
        } catch (Exception e) {
            return false;
        }
    }

    void warningProbeInHelper() {
        if (has("com.absent.Tracer")) Tracer.begin();
    }

    static boolean links() {
        try {
            return Tracer.class.getName() != null;
        } catch (Throwable e) {
            return false;
        }
    }

    void warningProbeByUse() {
        if (links()) Tracer.begin();
    }

    void errorAfterProbeHasJoined() {
        if (has("com.absent.Other")) log();
        Tracer.begin();
    }

    void errorProbeThatAlwaysSucceeds() {
        try {
            Class.forName("java.lang.String");
            Tracer.begin();
        } catch (ClassNotFoundException e) {
            log();
        }
    }

    void warningSwitchNeverSet() {
        if (tracing) Tracer.begin();
    }

    void warningSystemProperty() {
        if ("on".equals(System.getProperty("trace"))) Tracer.begin();
    }

    void warningConfiguredConstant() {
        switch (MODE) {
            case 1:
                Tracer.begin();
                break;
            case 2:
                log();
        }
    }

    boolean errorInstanceOf(Object object) {
        return object instanceof Tracer;
    }

    Object errorCast(Object object) {
        return (Tracer) object;
    }
}
