package library;

import static library.All.show;
import static library.All.thrown;

import java.lang.reflect.*;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

class Reflective {
    static class Point implements Cloneable {
        static String origin = "zero";
        volatile int x = 1;

        public Point() {}

        private long scaled(long factor) {
            return 10 / factor * x;
        }

        Point copy() throws CloneNotSupportedException {
            return (Point) clone();
        }
    }

    static void run() throws Exception {
        Class<?> anonymous = new Object() {}.getClass();
        show(Point.class.getSimpleName(), Point[].class.getCanonicalName(), anonymous.getSimpleName(), anonymous.getCanonicalName(), int[].class.getName(), Runnable.class, int.class);
        show(Point.class.getSuperclass(), Cloneable.class.isAssignableFrom(Point.class), Point.class.isInstance("a"), int[].class.getComponentType(), thrown(() -> Point.class.cast("a")));

        Point point = Point.class.getConstructor().newInstance();
        Method scaled = Point.class.getDeclaredMethod("scaled", long.class);
        scaled.setAccessible(true);
        Point.class.getDeclaredField("x").set(point, 4);
        AtomicIntegerFieldUpdater.newUpdater(Point.class, "x").incrementAndGet(point);
        show(scaled.invoke(point, 2L), point.copy().x, Point.class.getDeclaredField("origin").get(null), thrown(() -> scaled.invoke(point, 0L)));
        show(thrown(() -> Point.class.getMethod("absent")), thrown(() -> Point.class.getField("x")), String.class.getMethod("length").invoke("abc"));
    }
}
