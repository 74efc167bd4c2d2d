<resources>
    <bool name="from_23">false</bool>
    <bool name="off">false</bool>
    <bool name="alias">@bool/off</bool>
    <integer name="min_sdk">21</integer>
    <string name="agent">.Café</string>
</resources>
