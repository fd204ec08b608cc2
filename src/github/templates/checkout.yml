      - id: cuship-checkout
        uses: <%&uses.checkout%>
        with:
<%&checkout_inputs%>
