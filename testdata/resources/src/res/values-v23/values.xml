<resources>
    <bool name="from_23">true</bool>
</resources>
