package com.example;

import android.os.Build;
import android.os.VibrationEffect;
import android.view.View;

/** Uses of API 26. A method's name starts with the severity of its finding. */
class Levels {
    static final int SDK = Build.VERSION.SDK_INT;
    static final boolean LEGACY = Build.VERSION.SDK_INT < 26;
    static boolean modern;
    static boolean overwritten = Build.VERSION.SDK_INT >= 26;

    static {
        if (SDK >= 26) modern = true;
    }

    final boolean isO = Build.VERSION.SDK_INT >= 26;
    final int level = Build.VERSION.SDK_INT;
    int minimum;
    Object effect;
    Object handedIn;
    View view;

    void run() {
        noteSwitch();
        errorSwitchDefault();
        noteTernary();
        noteAnd();
        noteArithmetic();
        noteCachedLevel();
        noteInstanceLevel();
        noteNegatedFlag();
        noteFlagWithoutFinal();
        warningFlagSetElsewhere();
        noteInstanceFlag();
        notePredicateWithArgument();
        errorPredicateWithLowArgument();
        noteNestedPredicates();
        noteInLoop();
        noteCodename();
        noteObjectSetUnderGuard();
        warningCastOfStoredObject();
        warningBoundFromElsewhere();
        warningFlagAsArgument(Build.VERSION.SDK_INT >= 26);
        errorOneCallerUnguarded();
        errorAfterOrdinaryBranch();
        errorBehindAssertion();
        if (Build.VERSION.SDK_INT >= 26) {
            guardedCaller();
            errorOneCallerUnguarded();
            effect = VibrationEffect.createOneShot(1, 1);
        }
        (Build.VERSION.SDK_INT >= 26 ? new Impl26() : new Impl()).noteClassMadeUnderGuard(view);
        new Impl().errorOverrideIsNoGuard(view);
        noteThrowingHelper();
    }

    void noteSwitch() {
        switch (Build.VERSION.SDK_INT) {
            case 24:
            case 25:
                break;
            default:
                view.setTooltipText("");
        }
    }

    void errorSwitchDefault() {
        switch (Build.VERSION.SDK_INT) {
            case 24:
            case 30:
                break;
            default:
                view.setTooltipText("");
        }
    }

    Object noteTernary() {
        return Build.VERSION.SDK_INT >= 26 ? VibrationEffect.createOneShot(1, 1) : null;
    }

    void noteAnd() {
        if (view != null && Build.VERSION.SDK_INT >= 26 && minimum > 0) view.setTooltipText("");
    }

    void noteArithmetic() {
        if (Build.VERSION.SDK_INT - 26 >= 0) view.setTooltipText("");
    }

    void noteCachedLevel() {
        if (SDK >= 26) view.setTooltipText("");
    }

    void noteInstanceLevel() {
        if (level >= 26) view.setTooltipText("");
    }

    void noteNegatedFlag() {
        if (!LEGACY) view.setTooltipText("");
    }

    void noteFlagWithoutFinal() {
        if (modern) view.setTooltipText("");
    }

    static void overwrite() {
        overwritten = true;
    }

    void warningFlagSetElsewhere() {
        if (overwritten) view.setTooltipText("");
    }

    void noteInstanceFlag() {
        if (isO) view.setTooltipText("");
    }

    static boolean isAtLeast(int level) {
        return Build.VERSION.SDK_INT >= level;
    }

    static boolean isBelow(int level) {
        return !isAtLeast(level);
    }

    void notePredicateWithArgument() {
        if (isAtLeast(26)) view.setTooltipText("");
    }

    void errorPredicateWithLowArgument() {
        if (isAtLeast(25)) view.setTooltipText("");
    }

    boolean hasTooltips() {
        return !isBelow(26) && view != null;
    }

    void noteNestedPredicates() {
        if (hasTooltips()) view.setTooltipText("");
    }

    static void requireO() {
        if (Build.VERSION.SDK_INT < 26) throw new UnsupportedOperationException();
    }

    void noteThrowingHelper() {
        requireO();
        view.setTooltipText("");
    }

    void noteInLoop() {
        for (int i = 0; i < minimum; i++) {
            if (Build.VERSION.SDK_INT < 26) continue;
            view.setTooltipText("");
        }
    }

    void noteCodename() {
        if (Build.VERSION.SDK_INT >= 26 || !"REL".equals(Build.VERSION.CODENAME)) view.setTooltipText("");
    }

    void noteObjectSetUnderGuard() {
        if (effect != null) view.setTooltipText("");
    }

    void warningCastOfStoredObject() {
        if (handedIn != null) ((VibrationEffect) handedIn).describeContents();
    }

    void warningBoundFromElsewhere() {
        if (Build.VERSION.SDK_INT >= minimum) view.setTooltipText("");
    }

    void warningFlagAsArgument(boolean isNew) {
        if (isNew) view.setTooltipText("");
    }

    void guardedCaller() {
        noteTwoCallersUp();
    }

    void noteTwoCallersUp() {
        view.setTooltipText("");
    }

    void errorOneCallerUnguarded() {
        view.setTooltipText("");
    }

    void errorAfterOrdinaryBranch() {
        if (minimum > 3) view.setTooltipText("");
    }

    static boolean started;

    static void start() {
        started = true;
    }

    void errorBehindAssertion() {
        if (!started) throw new IllegalStateException();
        view.setTooltipText("");
    }

    void warningNeverCalled() {
        view.setTooltipText("");
        if (Build.VERSION.SDK_INT >= 26) noteGuardedInDeadCode();
    }

    void noteGuardedInDeadCode() {
        view.setTooltipText("");
    }

    static class Impl {
        void noteClassMadeUnderGuard(View view) {}

        void errorOverrideIsNoGuard(View view) {
            view.setTooltipText("");
        }
    }

    static class Impl26 extends Impl {
        @Override
        void noteClassMadeUnderGuard(View view) {
            view.setTooltipText("");
        }

        @Override
        void errorOverrideIsNoGuard(View view) {}
    }
}
