package life;

public class Parent {
    static int count = 3;

    static {
        System.out.println("Parent");
    }
}
