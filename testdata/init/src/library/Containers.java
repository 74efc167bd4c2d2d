package library;

import static library.All.show;
import static library.All.thrown;

import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

class Containers {
    enum Size { SMALL, MEDIUM, LARGE }

    static void run() {
        arrays();
        lists();
        maps();
    }

    static void arrays() {
        int[] numbers = {5, -1, 3, 9};
        Arrays.sort(numbers);
        String[] words = {"pear", "fig", "plum"};
        Arrays.sort(words, (a, b) -> a.length() - b.length());
        long[][] grid = new long[2][3];
        Arrays.fill(grid[1], 1, 3, 7);
        show(Arrays.toString(numbers), Arrays.toString(words), Arrays.toString(grid[1]), Arrays.binarySearch(numbers, 4), Arrays.hashCode(numbers), Objects.hash("a", 1));
        show(Arrays.toString(Arrays.copyOf(words, 4)), Arrays.toString(Arrays.copyOfRange(numbers, 3, 5)), Arrays.equals(numbers, numbers.clone()), thrown(() -> Arrays.copyOf(numbers, -1)));
    }

    static void lists() {
        List<Integer> list = new ArrayList<>(Arrays.asList(3, 1, 2));
        list.add(1, 8);
        list.addAll(List.of(4, 4));
        show(list, list.remove(0), list.remove((Integer) 4), list.indexOf(2), list.set(0, 6), list.hashCode(), list.equals(Arrays.asList(6, 1, 2, 4)), Collections.max(list));
        for (Iterator<Integer> items = list.iterator(); items.hasNext(); ) {
            if (items.next() == 2) {
                items.remove();
            }
        }
        Collections.sort(list);
        Collections.reverse(list);
        List<Integer> fixed = Collections.unmodifiableList(list);
        show(fixed, fixed.getClass().getName(), fixed instanceof RandomAccess, list.toArray(new Integer[0]).length, thrown(() -> fixed.add(1)), thrown(() -> list.get(3)), thrown(() -> Arrays.asList(1).add(2)));
        show(thrown(() -> {
            for (Integer item : list) {
                list.add(item);
            }
        }), thrown(() -> Collections.emptyList().iterator().next()), Collections.singletonList(1), Collections.emptyMap());

        Deque<String> deque = new ArrayDeque<>();
        deque.push("b");
        deque.addFirst("a");
        deque.offer("c");
        Stack<String> stack = new Stack<>();
        stack.push("x");
        stack.push("y");
        show(deque.toString(), deque.pollLast(), deque.peek(), deque.pop(), stack.pop(), stack.peek(), new LinkedList<>(deque).getLast(), thrown(() -> deque.add(null)));
        show(new AbstractList<Integer>() {
            public Integer get(int index) {
                return index * index;
            }

            public int size() {
                return 4;
            }
        });
    }

    static void maps() {
        Map<String, Integer> hashed = new HashMap<>();
        Map<Integer, Integer> small = new HashMap<>(1);
        for (int i = 0; i < 30; i++) {
            hashed.put("key" + i * 7, i);
            small.put(i * 37 - 300, i);
            if (i % 6 == 0) {
                show(hashed.keySet(), small.values(), new HashSet<>(small.keySet()), new HashMap<>(small));
            }
        }
        show(hashed.remove("key7"), hashed.get("none"), hashed.getOrDefault("key14", -1), hashed.containsValue(3), hashed.putIfAbsent("key0", 5), hashed.hashCode(), hashed.equals(new TreeMap<>(hashed)));

        Map<String, List<String>> linked = new LinkedHashMap<>();
        linked.computeIfAbsent("z", key -> new ArrayList<>()).add("1");
        linked.computeIfAbsent("a", key -> new ArrayList<>()).add("2");
        for (Map.Entry<String, List<String>> entry : linked.entrySet()) {
            entry.setValue(Collections.singletonList(entry.getKey()));
        }
        TreeSet<String> sorted = new TreeSet<>(Arrays.asList("m", "c", "x", "c"));
        sorted.retainAll(Set.of("c", "x"));
        Map<Size, Integer> sizes = new EnumMap<>(Size.class);
        sizes.put(Size.LARGE, 3);
        sizes.put(Size.SMALL, 1);
        show(linked, sorted, sorted.last(), sizes, EnumSet.of(Size.LARGE, Size.MEDIUM), EnumSet.allOf(Size.class).size(), Size.SMALL.compareTo(Size.LARGE));

        Map<Object, String> shared = new ConcurrentHashMap<>();
        Object key = new Object();
        shared.put(key, "it");
        shared.put(Size.SMALL, "small");
        show(shared.get(key), shared.get(new Object()), shared.size(), thrown(() -> shared.put(null, "")), thrown(() -> Collections.unmodifiableMap(linked).keySet().iterator().remove()));
    }
}
